-- Whether neighbours err alike.
select
    finding.statistic,
    finding.verdict,
    equity.n_sites,
    finding.estimate,
    finding.ci_low,
    finding.ci_high,
    finding.range_high,
    equity.shared_error
from horizontal_equity as equity
inner join findings as finding on equity.run_id = finding.run_id
where equity.run_id = $run_id and finding.statistic = 'morans_i';

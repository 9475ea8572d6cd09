-- The topics that would be slow to judge for some runs, and count toward none of their verdicts.
with topics as (
    select unnest(['accuracy', 'ratio']) as topic
)

select topics.topic
from topics
cross join stored_runs as run
inner join run_profiles as profile on run.run_id = profile.run_id
inner join stored_datasets as dataset on run.dataset_id = dataset.dataset_id
where run.run_id in ($run_ids)  -- noqa: RF02
group by topics.topic
having
    max(dataset.n_sales) > $most_sales -- noqa: RF02
    and not bool_or(list_contains(profile.binding_topics, topics.topic))
    and not bool_or(run.model = 'supplied' and topics.topic = 'accuracy')
order by topics.topic;

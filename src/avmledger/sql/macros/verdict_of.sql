-- The verdict on any set of findings, given the highest `severity` among them.
create macro verdict_of(severity) as
case
    when severity = 5 then 'fails'
    when severity in (1, 3) then 'holds'
    else 'unclear'
end;

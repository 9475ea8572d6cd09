-- One finding's verdict: it fails if it is refuted, and holds only if no `doubt` is left.
create macro verdict_given(is_refuted, doubt) as
case
    when is_refuted then 'fails'
    when doubt is null then 'holds'
    else 'unclear'
end;

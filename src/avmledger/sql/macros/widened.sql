-- One end of an interval, moved out for a design effect and for a further, independent error.
create macro widened(estimate, bound, side, effect, further) as
case
    when effect = 1 and further = 0 then bound
    else estimate + side * sqrt(effect * (pow(bound - estimate, 2) + pow(further, 2)))
end;

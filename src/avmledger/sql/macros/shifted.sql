-- An amount moved by a step on a method's scale.
create macro shifted(amount, step, is_log_scale) as
case when is_log_scale then amount * exp(step) else amount + step end;

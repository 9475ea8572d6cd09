-- A price on the scale that a method scores on.
create macro on_scale(amount, is_log_scale) as
case when is_log_scale then ln(amount) else amount end;

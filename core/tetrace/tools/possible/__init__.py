"""Whether a claimed score can be had."""

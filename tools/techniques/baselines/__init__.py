"""One call and no logic: what every harness is compared with."""

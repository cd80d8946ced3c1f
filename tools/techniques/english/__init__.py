"""What only `auto-rules` uses: checks that read English by pattern. Nothing else imports it."""

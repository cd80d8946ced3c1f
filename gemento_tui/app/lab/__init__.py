"""The lab screen: one session, live or at any past step."""

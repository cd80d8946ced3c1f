"""Gemento's loop: a Critic and a Judge check the Proposer."""

"""Makes pages of responses, and decides which of them go on to the steps."""

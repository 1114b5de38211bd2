"""What `pgrecall connect` sets up for a coding agent, and what `pgrecall doctor` checks."""

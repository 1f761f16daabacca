"""Speed, memory and quality targets, each measured against a peer in the same run."""

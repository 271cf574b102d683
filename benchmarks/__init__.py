"""Speed and memory beside scispaCy. `make benchmark` runs it all."""

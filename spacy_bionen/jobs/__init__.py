"""Long runs over files. An engine turns the inputs into annotated batches, in their order."""

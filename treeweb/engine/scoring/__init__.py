"""New rows -> a prediction, a confidence, a rule and a note for each."""

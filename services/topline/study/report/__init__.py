"""The report. `editions` is light enough for the API; the rest runs on the study worker."""

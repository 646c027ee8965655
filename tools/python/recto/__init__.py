"""The C++ image preparation, metrics and model files, for the trainers."""

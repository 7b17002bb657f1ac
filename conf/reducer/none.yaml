# Every feature reaches the model.
{}

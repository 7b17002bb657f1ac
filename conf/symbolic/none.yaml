# Features of the signal only.
{}

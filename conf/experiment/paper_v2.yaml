# @package _global_
# The revised study's main result. Its settings are the defaults.
{}

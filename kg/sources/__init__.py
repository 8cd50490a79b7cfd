"""What we read from elsewhere: linked data, the public data sets, and the sample."""

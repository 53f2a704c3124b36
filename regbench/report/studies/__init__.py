"""Ways to read a sweep as a finding and a figure. The files in conf/study/ choose among them."""

"""Jobs on whole treebanks and corpora: training, parsing, jackknifing, search and transfer."""

.. Written by devtools/bench.sh --doc.

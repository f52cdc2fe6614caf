.. Written by devtools/bench.sh --doc.

.. table:: Speed over each model's fastest peer, in bursts of 32 with default options

   ================================  ======  ==============  ======  =======
   Family                            Models  Geometric mean  Lowest  Highest
   ================================  ======  ==============  ======  =======
   Networks                          11      1.79x           1.16x   3.71x
   Networks of the repository alone  6       1.64x           1.16x   3.71x
   Trees and scikit-learn            12      9.55x           2.08x   53x
   Sequence models                   11      5.05x           1.60x   36x
   Random networks                   32      1.69x           0.87x   3.62x
   Random tree ensembles             15      4.24x           1.52x   14x
   Random sequence models            12      4.08x           1.38x   14x
   ================================  ======  ==============  ======  =======

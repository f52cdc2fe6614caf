.. Written by devtools/bench.sh --doc.

.. table:: Speed over each model's fastest peer, in bursts of 32 with default options

   ================================  ======  ==============  ======  =======
   Family                            Models  Geometric mean  Lowest  Highest
   ================================  ======  ==============  ======  =======
   Networks                          11      1.80x           1.14x   3.59x
   Networks of the repository alone  6       1.64x           1.14x   3.59x
   Trees and scikit-learn            12      9.74x           2.15x   58x
   Sequence models                   11      5.13x           1.62x   37x
   Random networks                   32      1.69x           0.87x   3.83x
   Random tree ensembles             15      4.49x           1.89x   18x
   Random sequence models            12      4.10x           1.37x   14x
   ================================  ======  ==============  ======  =======

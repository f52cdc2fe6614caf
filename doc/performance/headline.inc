.. Written by devtools/bench.sh --doc.

.. table:: Speed over each model's fastest peer, in bursts of 32 with default options

   ================================  ======  ==============  ======  =======
   Family                            Models  Geometric mean  Lowest  Highest
   ================================  ======  ==============  ======  =======
   Networks                          11      1.68x           1.02x   3.53x
   Networks of the repository alone  6       1.57x           1.02x   3.53x
   Trees and scikit-learn            12      9.72x           2.15x   55x
   Sequence models                   11      5.09x           1.62x   36x
   Random networks                   32      1.66x           0.87x   3.64x
   Random tree ensembles             15      4.56x           2.50x   18x
   Random sequence models            12      4.14x           1.41x   15x
   ================================  ======  ==============  ======  =======

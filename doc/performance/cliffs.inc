.. Written by devtools/bench.sh --doc.

.. table:: qdev 256\: time by burst size, and relative to a plain burst of 32

   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   Model       ns per op  ns per op  ns per op  ns per op  ns per op  Two     With         Subnormal  Subnormal
               at 1       at 3       at 7       at 32      at 256     models  conversions  inputs     weights
   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   mlp_s_f32   153        55.8       40.2       28.3       28.0       1.11x   1.73x        0.94x      1.00x
   mlp_m_f32   672        527        414        351        340        1.02x   1.10x        1.01x      1.01x
   cnn1d_f32   2,530      2,420      2,330      2,300      2,290      0.99x   1.02x        1.00x      1.01x
   forest      596        390        356        301        279        1.26x   1.14x        0.91x
   mlp_s_int8  128        47.7       27.7       16.3       15.8       1.19x   2.95x
   mlp_m_int8  217        156        120        101        100        1.04x   1.66x
   cnn1d_int8  1,110      992        946        927        924        1.01x   1.15x
   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========

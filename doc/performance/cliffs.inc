.. Written by devtools/bench.sh --doc.

.. table:: qdev 256\: time by burst size, and relative to a plain burst of 32

   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   Model       ns per op  ns per op  ns per op  ns per op  ns per op  Two     With         Subnormal  Subnormal
               at 1       at 3       at 7       at 32      at 256     models  conversions  inputs     weights
   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   mlp_s_f32   107        50.3       34.5       24.2       23.8       1.11x   1.71x        1.00x      0.99x
   mlp_m_f32   611        411        335        279        274        1.03x   1.12x        1.05x      1.06x
   cnn1d_f32   2,190      2,110      2,040      2,010      2,010      1.00x   1.02x        1.00x      1.00x
   forest      409        346        288        245        231        1.18x   1.14x        0.96x
   mlp_s_int8  107        43.9       27.0       14.6       14.4       1.24x   2.74x
   mlp_m_int8  192        135        106        88.2       88.9       1.05x   1.53x
   cnn1d_int8  941        879        840        828        825        1.02x   1.15x
   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========

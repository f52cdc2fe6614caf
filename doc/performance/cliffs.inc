.. Written by devtools/bench.sh --doc.

.. table:: qdev 256\: time by burst size, and relative to a plain burst of 32

   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   Model       ns per op  ns per op  ns per op  ns per op  ns per op  Two     With         Subnormal  Subnormal
               at 1       at 3       at 7       at 32      at 256     models  conversions  inputs     weights
   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   mlp_s_f32   114        54.0       37.5       26.8       26.0       1.09x   1.72x        1.00x      0.99x
   mlp_m_f32   605        435        353        297        295        1.04x   1.12x        1.06x      1.05x
   cnn1d_f32   2,370      2,270      2,200      2,170      2,170      1.01x   1.01x        1.00x      1.00x
   forest      431        351        297        255        244        1.23x   1.15x        0.96x
   mlp_s_int8  109        47.4       27.9       15.8       15.3       1.19x   2.75x
   mlp_m_int8  195        144        112        95.4       94.5       1.05x   1.57x
   cnn1d_int8  973        923        888        872        870        1.01x   1.15x
   ==========  =========  =========  =========  =========  =========  ======  ===========  =========  =========

.. Written by devtools/bench.sh --doc.

.. table:: Time by burst size, and relative to a plain burst of 32

   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   Model           ns per op  ns per op  ns per op  ns per op  ns per op  Two     With         Subnormal  Subnormal
                   at 1       at 3       at 7       at 32      at 256     models  conversions  inputs     weights
   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   mlp_s_f32       158        87.8       61.3       42.1       40.0       1.22x   1.59x        1.00x      0.68x
   mlp_m_f32       752        455        393        345        341        1.11x   1.11x        1.00x      0.48x
   cnn1d_f32       3,060      2,840      2,930      2,560      2,570      1.01x   1.03x        1.00x      1.00x
   mlp_s_int8      127        84.5       60.7       40.4       36.9       1.22x   1.78x
   mlp_m_int8      420        366        280        263        252        1.06x   1.16x
   cnn1d_int8      2,340      2,200      2,300      2,010      2,010      1.02x   1.09x
   lightgbm        444        350        318        131        126        1.86x   1.27x        1.00x
   dga_bigru_onnx  16,400     13,900     13,100     12,800     12,700     1.00x   1.01x                   1.00x
   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========

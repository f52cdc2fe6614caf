.. Written by devtools/bench.sh --doc.

.. table:: Time by burst size, and relative to a plain burst of 32

   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   Model           ns per op  ns per op  ns per op  ns per op  ns per op  Two     With         Subnormal  Subnormal
                   at 1       at 3       at 7       at 32      at 256     models  conversions  inputs     weights
   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   mlp_s_f32       169        89.4       65.4       42.8       39.5       1.21x   1.56x        1.00x      0.68x
   mlp_m_f32       873        478        445        398        389        1.17x   1.16x        1.04x      0.44x
   cnn1d_f32       3,090      2,850      2,960      2,590      2,580      1.00x   1.03x        1.00x      1.00x
   mlp_s_int8      134        82.4       61.1       41.8       40.2       1.11x   1.78x
   mlp_m_int8      506        446        305        279        277        1.05x   1.27x
   cnn1d_int8      2,450      2,260      2,320      2,040      2,050      1.01x   1.08x
   lightgbm        444        346        316        128        124        1.87x   1.28x        1.00x
   dga_bigru_onnx  16,900     13,800     13,000     12,700     12,600     1.00x   1.01x                   1.00x
   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========

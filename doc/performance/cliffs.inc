.. Written by devtools/bench.sh --doc.

.. table:: Time by burst size, and relative to a plain burst of 32

   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   Model           ns per op  ns per op  ns per op  ns per op  ns per op  Two     With         Subnormal  Subnormal
                   at 1       at 3       at 7       at 32      at 256     models  conversions  inputs     weights
   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========
   mlp_s_f32       157        87.2       63.7       42.4       40.0       1.33x   1.62x        1.00x      0.68x
   mlp_m_f32       758        461        394        346        341        1.14x   1.17x        1.02x      0.48x
   cnn1d_f32       3,030      2,850      2,970      2,590      2,580      1.01x   1.03x        1.00x      1.00x
   mlp_s_int8      126        81.3       58.5       39.5       36.9       1.37x   1.85x
   mlp_m_int8      421        363        282        262        252        1.09x   1.22x
   cnn1d_int8      2,310      2,210      2,320      2,020      2,040      1.02x   1.10x
   lightgbm        440        348        317        130        126        1.92x   1.30x        1.00x
   dga_bigru_onnx  17,200     13,900     13,100     12,600     12,600     1.01x   1.01x                   1.01x
   ==============  =========  =========  =========  =========  =========  ======  ===========  =========  =========

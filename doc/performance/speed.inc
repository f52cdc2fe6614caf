.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   ==============  ======  =============  =============  ======  =============  =============  ========  ========
   Model           Target  qdev 256       qdev 512       Target  qdev 256       qdev 512       qdev 256  qdev 512
                   at 32   at 32          at 32          at 1    at 1           at 1           of peak   of peak
   ==============  ======  =============  =============  ======  =============  =============  ========  ========
   mlp_s_f32       2.5x    3.58x          4.87x          3x      16x            17x            65%       44%
   mlp_m_f32       1.35x   0.85x (short)  1.60x          3x      4.55x          5.38x          92%       86%
   cnn1d_f32       2x      0.78x (short)  1.35x (short)  3x      2.70x (short)  4.54x          83%       72%
   forest          5x      9.61x          9.11x          3x      11x            10x
   mlp_s_int8      2x      1.20x (short)  1.34x (short)  1x      1.73x          1.67x          26%       14%
   mlp_m_int8      1.8x    0.86x (short)  1.50x (short)  1x      1.33x          1.40x          71%       62%
   cnn1d_int8      3x      1.31x (short)  2.28x (short)  1x      1.17x          1.93x          52%       45%
   ids_mlp_int8    1.6x    0.61x (short)  1.14x (short)  1x      0.94x (short)  1.05x          80%       75%
   ad01_int8       1.6x    0.62x (short)  1.18x (short)  1x      0.91x (short)  0.99x (short)  89%       85%
   kws_int8        2x      1.07x (short)  1.91x (short)  1x      1.19x          2.08x          57%       51%
   vww_int8        1.6x    1.08x (short)  1.87x          1x      1.17x          1.99x          52%       45%
   resnet8_int8    1.5x    0.63x (short)  1.16x (short)  1x      0.64x (short)  1.17x          81%       75%
   geometric mean          1.19x          1.92x                  2.02x          2.60x
   ==============  ======  =============  =============  ======  =============  =============  ========  ========

.. table:: Nanoseconds per sample, by burst or batch size

   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========
   Model         qdev 256  qdev 256  qdev 512  qdev 512  ONNX Runtime  ONNX Runtime  LiteRT  LiteRT   OpenVINO  OpenVINO
                 at 1      at 32     at 1      at 32     at 1          at 32         at 1    at 32    at 1      at 32
   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========
   mlp_s_f32     111       25.0      111       18.4      1,830         89.4                           6,720     310
   mlp_m_f32     559       283       472       150       2,540         240                            7,220     438
   cnn1d_f32     2,310     2,080     1,370     1,190     6,240         3,240                          9,700     1,610
   forest        394       246       415       259       4,250         2,360                          refuses   refuses
   mlp_s_int8    104       15.6      107       13.9                                  180     18.7     5,590     333
   mlp_m_int8    185       91.0      176       51.9                                  247     78.2     5,650     373
   cnn1d_int8    930       833       566       478                                   1,090   refuses  10,700    refuses
   ids_mlp_int8  667       292       596       156                                   628     178      6,160     478
   ad01_int8     2,210     1,130     2,050     597                                   2,020   704      11,000    1,110
   kws_int8      18,400    17,800    10,500    9,990                                 21,900  21,200   33,500    19,100
   vww_int8      55,700    54,900    32,800    31,700                                65,200  61,200   90,500    59,400
   resnet8_int8  58,800    58,900    32,100    31,900                                37,500  37,000   55,600    40,800
   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========

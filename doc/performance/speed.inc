.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   ==============  ======  =============  =============  ======  =============  =============  ========  ========
   Model           Target  qdev 256       qdev 512       Target  qdev 256       qdev 512       qdev 256  qdev 512
                   at 32   at 32          at 32          at 1    at 1           at 1           of peak   of peak
   ==============  ======  =============  =============  ======  =============  =============  ========  ========
   mlp_s_f32       2.5x    3.64x          5.06x          3x      13x            7.84x          65%       45%
   mlp_m_f32       1.35x   0.85x (short)  1.64x          3x      4.06x          4.69x          81%       79%
   cnn1d_f32       2x      0.76x (short)  1.35x (short)  3x      2.92x (short)  4.92x          80%       71%
   forest          5x      9.74x          9.28x          3x      7.83x          8.61x
   mlp_s_int8      2x      1.24x (short)  1.42x (short)  1x      0.77x (short)  0.74x (short)  26%       15%
   mlp_m_int8      1.8x    0.82x (short)  1.50x (short)  1x      1.31x          0.88x (short)  67%       61%
   cnn1d_int8      3x      1.25x (short)  2.12x (short)  1x      1.09x          1.54x          49%       41%
   ids_mlp_int8    1.6x    0.58x (short)  1.02x (short)  1x      0.84x (short)  0.86x (short)  70%       61%
   ad01_int8       1.6x    0.61x (short)  1.18x (short)  1x      0.80x (short)  1.05x          86%       82%
   kws_int8        2x      1.14x (short)  2.05x          1x      1.18x          2.02x          56%       50%
   vww_int8        1.6x    1.13x (short)  1.93x          1x      1.15x          1.95x          50%       42%
   resnet8_int8    1.5x    0.55x (short)  0.97x (short)  1x      0.55x (short)  0.97x (short)  69%       61%
   geometric mean          1.18x          1.90x                  1.72x          2.05x
   ==============  ======  =============  =============  ======  =============  =============  ========  ========

.. table:: Nanoseconds per sample, by burst or batch size

   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========
   Model         qdev 256  qdev 256  qdev 512  qdev 512  ONNX Runtime  ONNX Runtime  LiteRT  LiteRT   OpenVINO  OpenVINO
                 at 1      at 32     at 1      at 32     at 1          at 32         at 1    at 32    at 1      at 32
   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========
   mlp_s_f32     153       27.0      258       19.4      2,020         98.3                           7,330     332
   mlp_m_f32     684       344       591       178       2,770         292                            7,970     498
   cnn1d_f32     2,550     2,330     1,520     1,310     7,460         3,630                          10,900    1,780
   forest        778       313       708       328       6,090         3,050                          refuses   refuses
   mlp_s_int8    258       16.6      267       14.6                                  199     20.7     6,380     382
   mlp_m_int8    217       104       321       57.1                                  283     85.6     6,600     435
   cnn1d_int8    1,110     961       782       570                                   1,210   refuses  12,000    refuses
   ids_mlp_int8  911       361       886       205                                   766     208      7,050     568
   ad01_int8     2,340     1,280     1,780     662                                   1,870   780      13,300    1,270
   kws_int8      20,800    19,800    12,100    11,100                                24,400  23,700   38,700    22,600
   vww_int8      63,600    62,800    37,400    36,700                                73,100  70,900   103,000   83,400
   resnet8_int8  75,200    75,600    42,500    42,300                                41,300  41,800   62,100    47,900
   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========

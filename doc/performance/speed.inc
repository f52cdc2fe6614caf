.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   ==============  ======  =============  =============  ======  =============  =============  ========  ========
   Model           Target  qdev 256       qdev 512       Target  qdev 256       qdev 512       qdev 256  qdev 512
                   at 32   at 32          at 32          at 1    at 1           at 1           of peak   of peak
   ==============  ======  =============  =============  ======  =============  =============  ========  ========
   mlp_s_f32       2.5x    3.56x          5.05x          3x      17x            16x            63%       45%
   mlp_m_f32       1.35x   0.86x (short)  1.60x          3x      3.85x          4.48x          83%       78%
   cnn1d_f32       2x      0.77x (short)  1.35x (short)  3x      2.80x (short)  4.70x          82%       71%
   forest          5x      9.90x          9.29x          3x      9.27x          10x
   mlp_s_int8      2x      1.21x (short)  1.39x (short)  1x      1.70x          1.62x          26%       15%
   mlp_m_int8      1.8x    0.85x (short)  1.49x (short)  1x      1.39x          1.43x          68%       60%
   cnn1d_int8      3x      1.23x (short)  2.08x (short)  1x      1.07x          1.52x          50%       42%
   ids_mlp_int8    1.6x    0.59x (short)  1.04x (short)  1x      0.84x (short)  0.88x (short)  74%       66%
   ad01_int8       1.6x    0.60x (short)  1.16x (short)  1x      0.84x (short)  1.05x          86%       82%
   kws_int8        2x      1.09x (short)  1.99x (short)  1x      1.17x          2.09x          55%       51%
   vww_int8        1.6x    1.15x (short)  1.97x          1x      1.16x          1.95x          50%       43%
   resnet8_int8    1.5x    0.54x (short)  0.97x (short)  1x      0.55x (short)  0.97x (short)  67%       60%
   geometric mean          1.18x          1.88x                  1.90x          2.44x
   ==============  ======  =============  =============  ======  =============  =============  ========  ========

.. table:: Nanoseconds per sample, by burst or batch size

   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========
   Model         qdev 256  qdev 256  qdev 512  qdev 512  ONNX Runtime  ONNX Runtime  LiteRT  LiteRT   OpenVINO  OpenVINO
                 at 1      at 32     at 1      at 32     at 1          at 32         at 1    at 32    at 1      at 32
   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========
   mlp_s_f32     118       27.5      122       19.4      1,990         97.9                           7,630     345
   mlp_m_f32     703       332       606       178       2,710         285                            7,920     494
   cnn1d_f32     2,470     2,250     1,470     1,290     6,910         3,580                          10,800    1,740
   forest        576       288       525       306       5,340         2,850                          refuses   refuses
   mlp_s_int8    113       16.9      119       14.7                                  192     20.4     6,270     388
   mlp_m_int8    203       101       198       57.6                                  282     85.9     6,520     430
   cnn1d_int8    1,070     930       753       549                                   1,140   refuses  11,900    refuses
   ids_mlp_int8  858       337       817       191                                   718     198      6,930     561
   ad01_int8     2,330     1,260     1,860     659                                   1,960   762      12,500    1,230
   kws_int8      20,500    19,700    11,500    10,800                                24,000  23,300   37,200    21,400
   vww_int8      62,500    61,700    37,000    36,000                                72,300  71,000   104,000   78,600
   resnet8_int8  75,500    76,300    42,800    42,600                                41,400  41,800   62,100    46,700
   ============  ========  ========  ========  ========  ============  ============  ======  =======  ========  ========

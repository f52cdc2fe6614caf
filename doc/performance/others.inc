.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   =================  ======  =============  =============  ======  =============  ========  ========  ========
   Model              Target  qdev 256       qdev 512       Target  qdev 256       qdev 512  qdev 256  qdev 512
                      at 32   at 32          at 32          at 1    at 1           at 1      of peak   of peak
   =================  ======  =============  =============  ======  =============  ========  ========  ========
   ad01_float         1x      0.57x (short)  1.08x          1x      1.00x          1.15x     96%       92%
   circles_mlp_onnx   1x      5.87x          5.48x          1x      25x            23x       4%        2%
   hello_world_float  1x      0.87x (short)  0.94x (short)  1x      2.23x          2.09x     36%       20%
   hello_world_int8   1x      0.87x (short)  0.89x (short)  1x      2.27x          2.19x     11%       5%
   ids_forest_onnx    1x      8.93x          8.30x          1x      7.87x          7.55x
   iris_forest_onnx   1x      5.96x          5.58x          1x      3.98x          4.03x
   kws_float_onnx     1x      0.60x (short)  1.14x          1x      0.69x (short)  1.31x     83%       79%
   kws_hybrid         1x      0.59x (short)  1.07x          1x      0.58x (short)  1.04x     90%       80%
   kws_qdq_onnx       1x      1.18x          2.02x          1x      4.10x          6.92x     73%       62%
   micro_speech       1x      6.35x          11x            1x      5.47x          9.08x     62%       52%
   mnist_onnx         1x      1.39x          2.43x          1x      1.35x          2.40x     90%       78%
   person_detect      1x      no peer        no peer        1x      no peer        no peer   55%       49%
   resnet8_float      1x      0.55x (short)  1.05x          1x      0.60x (short)  1.14x     97%       93%
   sine_mlp_onnx      1x      5.31x          5.67x          1x      28x            26x       37%       20%
   vww_float          1x      0.65x (short)  1.09x          1x      0.75x (short)  1.27x     79%       67%
   demo               1x      1.38x          1.63x          1x      1.74x          1.64x     25%       15%
   geometric mean             1.61x          2.22x                  2.52x          3.25x
   =================  ======  =============  =============  ======  =============  ========  ========  ========

.. table:: Nanoseconds per sample, by burst or batch size

   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========
   Model              qdev 256  qdev 256  qdev 512  qdev 512  ONNX Runtime  ONNX Runtime  LiteRT   LiteRT   OpenVINO  OpenVINO
                      at 1      at 32     at 1      at 32     at 1          at 32         at 1     at 32    at 1      at 32
   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========
   ad01_float         8,810     4,200     7,690     2,200                                 8,850    2,380    17,100    2,710
   circles_mlp_onnx   55.5      8.32      58.9      8.90      1,360         48.8                            5,400     222
   hello_world_float  58.0      12.2      62.1      11.2                                  129      10.6     5,540     230
   hello_world_int8   57.0      10.4      59.0      10.2                                  129      9.07     5,500     264
   ids_forest_onnx    964       579       1,000     623       7,590         5,170                           refuses   refuses
   iris_forest_onnx   490       327       483       349       1,950         refuses                         refuses   refuses
   kws_float_onnx     105,000   105,000   55,300    55,000    113,000       refuses                         72,200    63,000
   kws_hybrid         46,300    45,300    25,800    25,200                                26,900   26,900   39,000    27,700
   kws_qdq_onnx       30,200    30,000    17,900    17,500    124,000       111,000                         refuses   35,400
   micro_speech       2,540     2,070     1,530     1,250                                 13,900   13,200   30,400    21,500
   mnist_onnx         13,700    13,300    7,740     7,640     18,600        refuses                         20,900    refuses
   person_detect      50,400    49,900    28,800    27,900                                refuses  refuses  refuses   refuses
   resnet8_float      194,000   197,000   102,000   103,000                               116,000  123,000  119,000   108,000
   sine_mlp_onnx      56.7      11.9      59.6      11.1      1,570         63.2                            5,480     226
   vww_float          144,000   145,000   85,400    85,600                                109,000  103,000  109,000   93,400
   demo               103       16.4      109       13.9                                  180      22.6     5,470     320
   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========

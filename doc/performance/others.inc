.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   =================  ======  =============  =============  ======  =============  ========  ========  ========
   Model              Target  qdev 256       qdev 512       Target  qdev 256       qdev 512  qdev 256  qdev 512
                      at 32   at 32          at 32          at 1    at 1           at 1      of peak   of peak
   =================  ======  =============  =============  ======  =============  ========  ========  ========
   ad01_float         1x      0.54x (short)  1.04x          1x      0.98x (short)  1.16x     90%       87%
   circles_mlp_onnx   1x      5.87x          5.22x          1x      25x            24x       4%        2%
   hello_world_float  1x      0.86x (short)  0.96x (short)  1x      2.13x          2.05x     35%       19%
   hello_world_int8   1x      0.89x (short)  0.93x (short)  1x      2.27x          2.18x     11%       6%
   ids_forest_onnx    1x      8.67x          7.96x          1x      6.67x          6.54x
   iris_forest_onnx   1x      5.69x          5.40x          1x      3.66x          3.57x
   kws_float_onnx     1x      0.65x (short)  1.25x          1x      0.68x (short)  1.32x     78%       74%
   kws_hybrid         1x      0.59x (short)  1.08x          1x      0.59x (short)  1.06x     85%       77%
   kws_qdq_onnx       1x      1.25x          2.14x          1x      4.17x          7.04x     70%       60%
   micro_speech       1x      6.42x          11x            1x      5.41x          9.23x     59%       49%
   mnist_onnx         1x      1.41x          2.48x          1x      1.37x          2.36x     84%       74%
   person_detect      1x      no peer        no peer        1x      no peer        no peer   50%       44%
   resnet8_float      1x      0.59x (short)  1.14x          1x      0.60x (short)  1.15x     89%       85%
   sine_mlp_onnx      1x      5.35x          4.96x          1x      28x            26x       34%       16%
   vww_float          1x      0.72x (short)  1.23x          1x      0.74x (short)  1.23x     73%       62%
   demo               1x      1.37x          1.65x          1x      1.69x          1.61x     24%       15%
   geometric mean             1.64x          2.24x                  2.47x          3.20x
   =================  ======  =============  =============  ======  =============  ========  ========  ========

.. table:: Nanoseconds per sample, by burst or batch size

   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========
   Model              qdev 256  qdev 256  qdev 512  qdev 512  ONNX Runtime  ONNX Runtime  LiteRT   LiteRT   OpenVINO  OpenVINO
                      at 1      at 32     at 1      at 32     at 1          at 32         at 1     at 32    at 1      at 32
   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========
   ad01_float         9,880     4,820     8,390     2,480                                 9,710    2,600    19,800    3,000
   circles_mlp_onnx   62.7      9.20      63.9      10.4      1,560         54.1                            6,220     275
   hello_world_float  65.2      13.5      67.9      12.1                                  139      11.5     6,240     264
   hello_world_int8   63.1      11.1      65.6      10.6                                  143      9.89     6,210     295
   ids_forest_onnx    1,270     671       1,300     731       8,490         5,820                           refuses   refuses
   iris_forest_onnx   608       392       623       412       2,230         refuses                         refuses   refuses
   kws_float_onnx     121,000   120,000   62,500    62,700    130,000       refuses                         82,400    78,600
   kws_hybrid         52,100    51,400    28,700    28,300                                30,500   30,800   45,100    32,000
   kws_qdq_onnx       33,400    33,500    19,800    19,500    139,000       126,000                         refuses   41,800
   micro_speech       2,860     2,340     1,680     1,410                                 15,500   15,000   34,400    24,500
   mnist_onnx         15,600    15,200    9,090     8,640     21,400        refuses                         24,600    refuses
   person_detect      61,100    59,100    34,800    33,200                                refuses  refuses  refuses   refuses
   resnet8_float      227,000   230,000   119,000   120,000                               137,000  149,000  142,000   153,000
   sine_mlp_onnx      67.7      13.7      74.7      14.8      1,920         73.2                            6,480     271
   vww_float          163,000   167,000   98,600    98,300                                121,000  127,000  129,000   129,000
   demo               117       18.3      124       15.2                                  199      25.0     6,430     366
   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========

.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   =================  ======  =============  =============  ======  =============  =============  ========  ========
   Model              Target  qdev 256       qdev 512       Target  qdev 256       qdev 512       qdev 256  qdev 512
                      at 32   at 32          at 32          at 1    at 1           at 1           of peak   of peak
   =================  ======  =============  =============  ======  =============  =============  ========  ========
   ad01_float         1x      0.54x (short)  1.05x          1x      1.14x          1.14x          91%       89%
   circles_mlp_onnx   1x      5.97x          5.69x          1x      7.98x          7.62x          4%        2%
   hello_world_float  1x      0.89x (short)  0.98x (short)  1x      0.69x (short)  0.77x (short)  36%       20%
   hello_world_int8   1x      0.93x (short)  0.95x (short)  1x      0.67x (short)  0.67x (short)  11%       6%
   ids_forest_onnx    1x      8.61x          7.94x          1x      6.95x          6.73x
   iris_forest_onnx   1x      5.87x          5.47x          1x      3.51x          3.43x
   kws_float_onnx     1x      0.68x (short)  1.31x          1x      0.69x (short)  1.31x          77%       74%
   kws_hybrid         1x      0.60x (short)  1.10x          1x      0.59x (short)  1.06x          84%       77%
   kws_qdq_onnx       1x      1.22x          2.10x          1x      4.15x          6.99x          69%       59%
   micro_speech       1x      6.26x          11x            1x      5.29x          9.15x          58%       49%
   mnist_onnx         1x      1.42x          2.48x          1x      1.39x          2.39x          85%       74%
   person_detect      1x      no peer        no peer        1x      no peer        no peer        52%       46%
   resnet8_float      1x      0.58x (short)  1.11x          1x      0.59x (short)  1.14x          92%       88%
   sine_mlp_onnx      1x      5.74x          6.26x          1x      9.22x          11x            36%       20%
   vww_float          1x      0.72x (short)  1.22x          1x      0.74x (short)  1.24x          73%       61%
   demo               1x      1.41x          1.68x          1x      0.79x (short)  0.79x (short)  25%       15%
   geometric mean             1.66x          2.31x                  1.74x          2.29x
   =================  ======  =============  =============  ======  =============  =============  ========  ========

.. table:: Nanoseconds per sample, by burst or batch size

   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========
   Model              qdev 256  qdev 256  qdev 512  qdev 512  ONNX Runtime  ONNX Runtime  LiteRT   LiteRT   OpenVINO  OpenVINO
                      at 1      at 32     at 1      at 32     at 1          at 32         at 1     at 32    at 1      at 32
   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========
   ad01_float         8,690     4,820     8,640     2,470                                 9,880    2,580    18,400    2,990
   circles_mlp_onnx   196       8.95      205       9.39      1,560         53.4                            6,050     250
   hello_world_float  206       13.1      186       11.8                                  142      11.6     6,200     256
   hello_world_int8   210       10.9      212       10.6                                  141      10.1     6,150     298
   ids_forest_onnx    1,280     701       1,330     760       8,930         6,040                           refuses   refuses
   iris_forest_onnx   676       404       691       434       2,370         refuses                         refuses   refuses
   kws_float_onnx     121,000   123,000   63,900    63,800    131,000       refuses                         83,500    88,600
   kws_hybrid         53,000    52,600    29,600    28,600                                31,500   31,400   45,300    34,000
   kws_qdq_onnx       34,900    34,200    20,700    19,900    145,000       130,000                         refuses   41,700
   micro_speech       2,970     2,410     1,720     1,410                                 15,700   15,100   34,000    24,700
   mnist_onnx         15,600    15,300    9,110     8,770     21,800        refuses                         24,200    refuses
   person_detect      59,000    57,200    33,800    32,300                                refuses  refuses  refuses   refuses
   resnet8_float      224,000   226,000   117,000   117,000                               133,000  140,000  136,000   130,000
   sine_mlp_onnx      204       13.1      178       12.0      1,880         75.1                            6,420     264
   vww_float          166,000   170,000   99,200    101,000                               123,000  133,000  127,000   129,000
   demo               257       18.0      256       15.1                                  203      25.4     6,300     370
   =================  ========  ========  ========  ========  ============  ============  =======  =======  ========  ========

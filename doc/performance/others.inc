.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======
   Model              qdev ns    qdev ns    Fastest       Its    Its         Speed          Target  Speed  Share
                      at 32      at 1       peer          batch  ns          at 32          at 32   at 1   of peak
   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======
   forest             408        736        ONNX Runtime  256    3,210       7.85x                  9.95x
   ad01_float         5,700      12,500     LiteRT        256    5,570       0.98x                  1.68x  90%
   circles_mlp_onnx   17.9       87.9       ONNX Runtime  4096   15.3        0.85x                  29x    2%
   hello_world_float  24.2       100        LiteRT        4096   14.2        0.58x                  2.88x  23%
   hello_world_int8   31.4       121        LiteRT        4096   31.5        1.00x                  2.36x  11%
   ids_forest_onnx    171        562        ONNX Runtime  4096   7,270       42x                    23x
   iris_forest_onnx   68.0       279        ONNX Runtime  1      3,710       55x                    13x
   kws_float_onnx     107,000    107,000    OpenVINO      32     188,000     1.75x                  1.93x  103%
   kws_hybrid         60,000     60,800     OpenVINO      32     83,600      1.39x                  1.78x  86%
   kws_qdq_onnx       73,700     74,300     OpenVINO      32     163,000     2.22x                  2.70x  93%
   magika_onnx        7,030,000  6,970,000  ONNX Runtime  1      10,200,000  1.45x          1.2x    1.46x  92%
   micro_speech       6,580      7,080      OpenVINO      32     43,600      6.63x                  8.59x  61%
   mnist_onnx         15,000     16,600     ONNX Runtime  1      33,800      2.25x                  2.03x  102%
   person_detect      137,000    141,000    none                                                           63%
   resnet8_float      197,000    196,000    LiteRT        1      269,000     1.36x (short)  1.7x    1.37x  123%
   sine_mlp_onnx      24.3       98.7       OpenVINO      4096   22.3        0.92x                  31x    23%
   vww_float          109,000    110,000    LiteRT        1      220,000     2.03x          1.8x    2.01x  67%
   float64_onnx       63.9       279        ONNX Runtime  4096   91.5        1.43x                  23x    1%
   geometric mean                                                            2.44x                  4.86x
   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======

.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======
   Model              qdev ns    qdev ns    Fastest       Its    Its         Speed          Target  Speed  Share
                      at 32      at 1       peer          batch  ns          at 32          at 32   at 1   of peak
   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======
   forest             405        751        ONNX Runtime  256    3,200       7.92x                  9.70x
   ad01_float         4,380      12,300     LiteRT        256    5,540       1.27x                  1.73x  117%
   circles_mlp_onnx   16.8       84.9       ONNX Runtime  4096   15.0        0.89x                  30x    2%
   hello_world_float  23.2       91.9       LiteRT        4096   14.1        0.61x                  2.81x  24%
   hello_world_int8   27.1       109        LiteRT        4096   31.4        1.16x                  2.25x  13%
   ids_forest_onnx    175        539        ONNX Runtime  4096   7,330       42x                    23x
   iris_forest_onnx   68.0       278        ONNX Runtime  1      3,800       56x                    14x
   kws_float_onnx     107,000    108,000    OpenVINO      32     186,000     1.74x                  1.90x  104%
   kws_hybrid         53,000     53,100     OpenVINO      32     83,400      1.57x                  1.95x  98%
   kws_qdq_onnx       73,500     73,900     OpenVINO      32     161,000     2.19x                  2.73x  94%
   magika_onnx        7,060,000  6,970,000  ONNX Runtime  1      10,200,000  1.45x          1.2x    1.47x  92%
   micro_speech       6,690      7,250      OpenVINO      256    44,000      6.57x                  8.45x  61%
   mnist_onnx         15,200     16,800     ONNX Runtime  1      34,100      2.24x                  2.03x  101%
   person_detect      124,000    125,000    none                                                           70%
   resnet8_float      195,000    196,000    LiteRT        1      274,000     1.41x (short)  1.7x    1.40x  125%
   sine_mlp_onnx      23.2       91.6       OpenVINO      4096   22.2        0.95x                  33x    24%
   vww_float          102,000    104,000    OpenVINO      32     213,000     2.09x          1.8x    2.11x  71%
   float64_onnx       64.7       303        ONNX Runtime  4096   92.1        1.42x                  22x    1%
   geometric mean                                                            2.54x                  4.90x
   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======

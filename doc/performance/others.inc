.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======
   Model              qdev ns    qdev ns    Fastest       Its    Its         Speed          Target  Speed  Share
                      at 32      at 1       peer          batch  ns          at 32          at 32   at 1   of peak
   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======
   forest             406        698        ONNX Runtime  256    3,210       7.90x                  9.94x
   ad01_float         4,320      12,000     LiteRT        256    5,500       1.27x                  1.76x  119%
   circles_mlp_onnx   17.3       85.2       ONNX Runtime  4096   15.0        0.87x                  29x    2%
   hello_world_float  23.4       90.4       LiteRT        4096   14.1        0.60x                  2.65x  24%
   hello_world_int8   26.9       110        LiteRT        4096   31.4        1.17x                  2.15x  13%
   ids_forest_onnx    175        570        ONNX Runtime  4096   7,210       41x                    22x
   iris_forest_onnx   69.0       275        ONNX Runtime  1      3,630       53x                    13x
   kws_float_onnx     108,000    108,000    OpenVINO      32     186,000     1.73x                  1.91x  103%
   kws_hybrid         53,100     53,400     OpenVINO      32     82,700      1.56x                  1.98x  97%
   kws_qdq_onnx       73,100     73,500     OpenVINO      32     160,000     2.18x                  2.69x  94%
   magika_onnx        6,950,000  6,910,000  ONNX Runtime  1      10,200,000  1.46x          1.2x    1.47x  93%
   micro_speech       6,690      7,090      OpenVINO      256    43,400      6.49x                  8.71x  61%
   mnist_onnx         15,200     16,800     ONNX Runtime  1      33,800      2.23x                  2.02x  100%
   person_detect      125,000    127,000    none                                                           69%
   resnet8_float      198,000    197,000    LiteRT        1      268,000     1.36x (short)  1.7x    1.36x  123%
   sine_mlp_onnx      23.2       90.4       OpenVINO      4096   22.5        0.97x                  33x    24%
   vww_float          101,000    103,000    OpenVINO      32     213,000     2.11x          1.8x    2.13x  72%
   float64_onnx       66.9       292        ONNX Runtime  4096   91.3        1.36x                  23x    1%
   geometric mean                                                            2.51x                  4.87x
   =================  =========  =========  ============  =====  ==========  =============  ======  =====  =======

.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======
   Model           qdev ns  qdev ns  Fastest       Its    Its      Speed          Target  Speed  Share
                   at 32    at 1     peer          batch  ns       at 32          at 32   at 1   of peak
   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======
   mlp_s_f32       43.0     170      ONNX Runtime  4096   64.7     1.50x (short)  5.5x    19x    48%
   mlp_m_f32       400      907      OpenVINO      4096   409      1.02x (short)  1.7x    4.88x  82%
   cnn1d_f32       2,590    3,070    OpenVINO      256    3,280    1.27x (short)  1.7x    4.07x  84%
   mlp_s_int8      41.7     134      LiteRT        4096   59.2     1.42x (short)  2.2x    2.69x  30%
   mlp_m_int8      281      520      LiteRT        256    438      1.56x (short)  1.8x    1.78x  72%
   cnn1d_int8      2,090    2,470    LiteRT        1      7,390    3.53x          3.2x    2.99x  65%
   ids_mlp_int8    912      1,560    LiteRT        4096   1,390    1.53x          1.3x    1.45x  81%
   ad01_int8       3,810    5,820    LiteRT        256    5,810    1.52x          1.3x    1.40x  83%
   kws_int8        46,800   48,100   OpenVINO      32     76,200   1.63x (short)  2.5x    2.23x  68%
   vww_int8        88,000   89,200   OpenVINO      32     169,000  1.92x (short)  3.2x    2.59x  51%
   resnet8_int8    135,000  138,000  LiteRT        1      374,000  2.77x          1.35x   2.71x  112%
   geometric mean                                                  1.68x                  2.99x
   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======

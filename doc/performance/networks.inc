.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======
   Model           qdev ns  qdev ns  Fastest       Its    Its      Speed          Target  Speed  Share
                   at 32    at 1     peer          batch  ns       at 32          at 32   at 1   of peak
   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======
   mlp_s_f32       43.0     158      ONNX Runtime  4096   65.6     1.53x (short)  5.5x    21x    48%
   mlp_m_f32       347      766      OpenVINO      4096   401      1.16x (short)  1.7x    5.76x  95%
   cnn1d_f32       2,690    3,060    OpenVINO      256    3,210    1.20x (short)  1.7x    4.05x  81%
   mlp_s_int8      39.9     126      LiteRT        4096   59.3     1.49x (short)  2.2x    2.90x  32%
   mlp_m_int8      262      426      LiteRT        4096   436      1.66x (short)  1.8x    2.13x  78%
   cnn1d_int8      2,010    2,340    LiteRT        1      7,470    3.71x          3.2x    3.20x  67%
   ids_mlp_int8    859      1,260    LiteRT        4096   1,380    1.61x          1.3x    1.77x  86%
   ad01_int8       3,060    5,110    LiteRT        256    5,780    1.89x          1.3x    1.60x  104%
   kws_int8        39,900   40,800   OpenVINO      32     74,600   1.87x (short)  2.5x    2.62x  80%
   vww_int8        83,400   84,500   OpenVINO      32     166,000  1.99x (short)  3.2x    2.71x  54%
   resnet8_int8    134,000  138,000  LiteRT        1      373,000  2.77x          1.35x   2.70x  112%
   geometric mean                                                  1.79x                  3.30x
   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======

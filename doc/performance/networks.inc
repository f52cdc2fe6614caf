.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======
   Model           qdev ns  qdev ns  Fastest       Its    Its      Speed          Target  Speed  Share
                   at 32    at 1     peer          batch  ns       at 32          at 32   at 1   of peak
   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======
   mlp_s_f32       42.6     165      ONNX Runtime  4096   65.3     1.53x (short)  5.5x    20x    48%
   mlp_m_f32       359      808      OpenVINO      4096   408      1.14x (short)  1.7x    5.48x  91%
   cnn1d_f32       2,570    3,070    OpenVINO      256    3,230    1.25x (short)  1.7x    4.02x  85%
   mlp_s_int8      40.2     135      LiteRT        4096   59.6     1.48x (short)  2.2x    2.80x  32%
   mlp_m_int8      263      420      LiteRT        4096   437      1.66x (short)  1.8x    2.22x  78%
   cnn1d_int8      2,090    2,440    LiteRT        1      7,510    3.59x          3.2x    3.08x  65%
   ids_mlp_int8    881      1,380    LiteRT        256    1,390    1.57x          1.3x    1.65x  83%
   ad01_int8       3,070    4,510    LiteRT        256    5,810    1.89x          1.3x    1.83x  104%
   kws_int8        39,700   40,400   OpenVINO      32     77,300   1.95x (short)  2.5x    2.68x  81%
   vww_int8        84,500   84,800   OpenVINO      32     173,000  2.05x (short)  3.2x    2.70x  53%
   resnet8_int8    136,000  140,000  LiteRT        1      383,000  2.81x          1.35x   2.73x  111%
   geometric mean                                                  1.80x                  3.30x
   ==============  =======  =======  ============  =====  =======  =============  ======  =====  =======

.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======
   Model                       qdev ns  qdev ns  Fastest       Its    Its      Speed          Target  Speed  Share
                               at 32    at 1     peer          batch  ns       at 32          at 32   at 1   of peak
   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======
   url_lstm                    11,500   5,890    LiteRT        1      413,000  36x (short)    40x     70x    44%
   dga_lstm_masked             22,100   19,600   LiteRT        1      227,000  10x            10x     12x    92%
   dga_bigru                   12,500   16,700   LiteRT        1      238,000  19x (short)    20x     14x    61%
   dga_conv                    480      668      LiteRT        1      5,670    12x            5x      8.50x  770%
   flow_attention              14,800   15,400   LiteRT        1      32,400   2.19x (short)  3.5x    2.10x  44%
   dga_bigru_loop_onnx         4,790    9,340    ONNX Runtime  256    25,700   5.36x          5x      205x   40%
   dga_lstm2_onnx              23,800   32,000   ONNX Runtime  256    44,500   1.87x          1.7x    2.48x  64%
   dga_bigru_onnx              12,600   17,900   ONNX Runtime  32     49,300   3.91x          2.2x    4.74x  61%
   flow_lstm_autoencoder_onnx  10,900   14,200   ONNX Runtime  256    22,300   2.05x          1.8x    3.70x  51%
   packet_gru_step_onnx        160      339      OpenVINO      4096   378      2.36x          1.7x    21x    42%
   flow_transformer_onnx       26,700   27,400   OpenVINO      32     42,700   1.60x (short)  2.3x    2.61x  48%
   geometric mean                                                              5.05x                  10x
   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======

.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======
   Model                       qdev ns  qdev ns  Fastest       Its    Its      Speed          Target  Speed  Share
                               at 32    at 1     peer          batch  ns       at 32          at 32   at 1   of peak
   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======
   url_lstm                    11,500   5,810    LiteRT        1      425,000  37x (short)    40x     73x    44%
   dga_lstm_masked             22,200   21,400   LiteRT        1      225,000  10x            10x     10x    92%
   dga_bigru                   12,600   16,900   LiteRT        1      240,000  19x (short)    20x     14x    61%
   dga_conv                    485      675      LiteRT        1      5,890    12x            5x      8.72x  764%
   flow_attention              14,800   15,500   LiteRT        1      32,600   2.20x (short)  3.5x    2.10x  44%
   dga_bigru_loop_onnx         4,840    9,330    ONNX Runtime  256    27,700   5.72x          5x      210x   40%
   dga_lstm2_onnx              24,000   32,100   ONNX Runtime  32     44,400   1.85x          1.7x    2.47x  64%
   dga_bigru_onnx              12,700   17,100   ONNX Runtime  32     50,900   4.00x          2.2x    4.91x  60%
   flow_lstm_autoencoder_onnx  11,000   14,200   ONNX Runtime  32     23,600   2.14x          1.8x    3.91x  51%
   packet_gru_step_onnx        161      337      OpenVINO      4096   375      2.33x          1.7x    21x    42%
   flow_transformer_onnx       26,700   27,400   OpenVINO      32     43,300   1.62x (short)  2.3x    2.61x  48%
   geometric mean                                                              5.13x                  10x
   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======

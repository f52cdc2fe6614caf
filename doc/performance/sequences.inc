.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======
   Model                       qdev ns  qdev ns  Fastest       Its    Its      Speed          Target  Speed  Share
                               at 32    at 1     peer          batch  ns       at 32          at 32   at 1   of peak
   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======
   url_lstm                    11,600   6,040    LiteRT        1      413,000  36x (short)    40x     68x    44%
   dga_lstm_masked             22,200   19,500   LiteRT        1      226,000  10x            10x     12x    92%
   dga_bigru                   12,600   16,800   LiteRT        1      239,000  19x (short)    20x     14x    60%
   dga_conv                    485      673      LiteRT        1      5,720    12x            5x      8.50x  762%
   flow_attention              14,800   15,300   LiteRT        1      32,400   2.20x (short)  3.5x    2.11x  44%
   dga_bigru_loop_onnx         4,790    9,200    ONNX Runtime  256    27,200   5.69x          5x      208x   40%
   dga_lstm2_onnx              23,900   32,100   ONNX Runtime  32     44,700   1.87x          1.7x    2.49x  64%
   dga_bigru_onnx              12,700   16,900   ONNX Runtime  32     49,700   3.92x          2.2x    4.98x  60%
   flow_lstm_autoencoder_onnx  10,900   14,100   ONNX Runtime  256    22,800   2.08x          1.8x    3.75x  51%
   packet_gru_step_onnx        159      332      OpenVINO      4096   380      2.39x          1.7x    21x    43%
   flow_transformer_onnx       26,500   27,100   OpenVINO      32     43,100   1.62x (short)  2.3x    2.64x  48%
   geometric mean                                                              5.09x                  10x
   ==========================  =======  =======  ============  =====  =======  =============  ======  =====  =======

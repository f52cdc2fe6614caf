.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==================  =======  =======  ============  =====  =======  =====  =====  =======
   Model               qdev ns  qdev ns  Fastest       Its    Its      Speed  Speed  Share
                       at 32    at 1     peer          batch  ns       at 32  at 1   of peak
   ==================  =======  =======  ============  =====  =======  =====  =====  =======
   attention_tflite    29,400   29,900   LiteRT        1      41,500   1.41x  1.39x  59%
   bigru_onnx          36,300   53,300   ONNX Runtime  32     116,000  3.20x  3.56x  66%
   bigru_tflite        35,400   60,400   LiteRT        1      397,000  11x    6.56x  70%
   bilstm_onnx         24,200   29,200   ONNX Runtime  32     52,500   2.17x  3.10x  51%
   conv_tflite         682      941      LiteRT        256    5,130    7.52x  6.38x  526%
   gru2_onnx           52,300   95,800   ONNX Runtime  32     94,000   1.80x  1.65x  69%
   gru_onnx            18,500   33,300   ONNX Runtime  32     47,500   2.56x  2.51x  69%
   gru_tflite          14,100   22,800   LiteRT        1      163,000  12x    7.15x  64%
   lstm2_onnx          25,100   33,500   ONNX Runtime  32     62,600   2.49x  2.85x  48%
   lstm_onnx           13,000   16,400   ONNX Runtime  32     21,000   1.61x  2.21x  41%
   lstm_tflite         16,700   25,900   LiteRT        1      154,000  9.21x  5.94x  55%
   masked_lstm_tflite  4,790    8,380    LiteRT        1      73,400   15x    8.77x  79%
   geometric mean                                                      4.14x  3.68x
   ==================  =======  =======  ============  =====  =======  =====  =====  =======

.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==================  =======  =======  ============  =====  =======  =====  =====  =======
   Model               qdev ns  qdev ns  Fastest       Its    Its      Speed  Speed  Share
                       at 32    at 1     peer          batch  ns       at 32  at 1   of peak
   ==================  =======  =======  ============  =====  =======  =====  =====  =======
   attention_tflite    28,300   28,600   LiteRT        32     39,000   1.38x  1.43x  61%
   bigru_onnx          36,500   53,400   ONNX Runtime  32     115,000  3.14x  3.49x  65%
   bigru_tflite        35,100   60,600   LiteRT        1      393,000  11x    6.49x  71%
   bilstm_onnx         23,800   29,400   ONNX Runtime  32     52,100   2.19x  3.06x  52%
   conv_tflite         671      902      LiteRT        32     5,150    7.68x  6.61x  535%
   gru2_onnx           51,700   94,700   ONNX Runtime  32     93,900   1.82x  1.67x  69%
   gru_onnx            18,500   33,300   ONNX Runtime  256    47,000   2.54x  2.52x  69%
   gru_tflite          14,000   22,900   LiteRT        1      155,000  11x    6.78x  64%
   lstm2_onnx          24,800   33,200   ONNX Runtime  256    61,200   2.46x  2.85x  48%
   lstm_onnx           12,900   16,400   ONNX Runtime  256    20,600   1.60x  2.20x  41%
   lstm_tflite         16,600   26,900   LiteRT        1      149,000  8.94x  5.52x  56%
   masked_lstm_tflite  4,760    8,300    LiteRT        1      68,300   14x    8.23x  80%
   geometric mean                                                      4.08x  3.63x
   ==================  =======  =======  ============  =====  =======  =====  =====  =======

import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import tilmach.v1.Common.ModelRef;
import tilmach.v1.TranslatorGrpc;
import tilmach.v1.TranslatorOuterClass.TranslateRequest;
import tilmach.v1.TranslatorOuterClass.Translation;

/** Arguments: HOST:PORT SOURCE TARGET TEXT... */
public final class Translate {
  public static void main(String[] arguments) {
    ManagedChannel channel = ManagedChannelBuilder.forTarget(arguments[0]).usePlaintext().build();
    ModelRef.Builder pair =
        ModelRef.newBuilder().setSourceLanguage(arguments[1]).setTargetLanguage(arguments[2]);
    TranslateRequest request =
        TranslateRequest.newBuilder()
            .setModel(pair)
            .addAllTexts(Arrays.asList(arguments).subList(3, arguments.length))
            .build();
    try {
      var translator = TranslatorGrpc.newBlockingStub(channel).withDeadlineAfter(1, TimeUnit.MINUTES);
      for (Translation translation : translator.translate(request).getTranslationsList()) {
        if (translation.getStatus().getCodeValue() != 0) {
          throw new IllegalArgumentException(translation.getStatus().getMessage());
        }
        System.out.println(translation.getText());
      }
    } finally {
      channel.shutdownNow();
    }
  }
}

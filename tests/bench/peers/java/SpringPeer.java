import java.util.concurrent.Future;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncResult;

/**
 * Spring's @Async on a ThreadPoolExecutor. The post-processor that @EnableAsync would register is
 * applied directly, because Debian's Spring cannot load a @Configuration class.
 */
final class SpringPeer implements Peer
{
    public interface Service
    {
        void note(long value);
        Future<Long> reply(long value);
    }

    public static final class Bean implements Service
    {
        @Async @Override public void note(long value)
        {
            Tally.add(value);
        }

        @Async @Override public Future<Long> reply(long value)
        {
            return new AsyncResult<>(Tally.answer(value));
        }
    }

    private final Service proxy;

    SpringPeer(Options options)
    {
        AsyncAnnotationBeanPostProcessor processor = new AsyncAnnotationBeanPostProcessor();
        processor.setExecutor(PoolPeer.create(options));
        processor.setBeanFactory(new DefaultListableBeanFactory());
        proxy = (Service)processor.postProcessAfterInitialization(new Bean(), "service");
    }

    @Override public void fire(long value)
    {
        proxy.note(value);
    }

    @Override public Future<Long> submit(long value)
    {
        return proxy.reply(value);
    }
}

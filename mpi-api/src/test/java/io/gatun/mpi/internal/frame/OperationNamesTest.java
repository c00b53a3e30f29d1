package io.gatun.mpi.internal.frame;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class OperationNamesTest {
    @Test
    void namesOfOneHashKeepTheirOwnNumbersHoweverTheyWereMade() {
        List<String> names = List.of("AaAa", "BBBB", "AaBB");
        assertThat(names.stream().map(String::hashCode).distinct()).hasSize(1);
        List<Integer> numbers = names.stream().map(OperationNames::numberOf).toList();

        assertThat(numbers.stream().map(OperationNames::of)).isEqualTo(names);
        assertThat(names.stream().map(name -> OperationNames.numberOf(new String(name.toCharArray()))))
                .isEqualTo(numbers);
    }
}

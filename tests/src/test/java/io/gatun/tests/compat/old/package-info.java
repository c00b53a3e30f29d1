/** Programs that use nothing but the JDK and package {@code mpi}, so that they compile against a real mpi.jar too. */
package io.gatun.tests.compat.old;

"""The names that Kotlin's standard library offers without an import. The stub describes few of them."""

from collections.abc import Iterable
from typing import Final

from graphd.facts.expressions import CALLABLES, Name
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Value

_FUNCTIONS: Final = words(
    b"TODO arrayListOf arrayOf arrayOfNulls assert booleanArrayOf buildList buildMap buildSet buildString byteArrayOf"
    b" charArrayOf charset check checkNotNull compareBy compareByDescending compareValues compareValuesBy context"
    b" contextOf createTempDir createTempFile doubleArrayOf emptyArray emptyList emptyMap emptySequence emptySet"
    b" enumValueOf enumValues error floatArrayOf generateSequence hashMapOf hashSetOf intArrayOf iterator lazy lazyOf"
    b" linkedMapOf linkedSetOf listOf listOfNotNull longArrayOf mapOf maxOf minOf mutableListOf mutableMapOf"
    b" mutableSetOf naturalOrder nullsFirst nullsLast print println readLine readln readlnOrNull repeat require"
    b" requireNotNull reverseOrder run runCatching sequence sequenceOf setOf setOfNotNull shortArrayOf sortedMapOf"
    b" sortedSetOf suspend synchronized ubyteArrayOf uintArrayOf ulongArrayOf ushortArrayOf with"
)
_EXTENSIONS: Final = words(
    b"addAll addSuppressed aggregate aggregateTo all also and any append appendBytes appendLine appendRange"
    b" appendText appendln apply asByteArray asIntArray asIterable asList asLongArray asReversed asSequence"
    b" asShortArray asUByteArray asUIntArray asULongArray asUShortArray associate associateBy associateByTo"
    b" associateTo associateWith associateWithTo average binarySearch binarySearchBy buffered bufferedReader"
    b" bufferedWriter byteInputStream capitalize chunked chunkedSequence clear codePointAt codePointBefore"
    b" codePointCount coerceAtLeast coerceAtMost coerceIn commonPrefixWith commonSuffixWith compareTo component1"
    b" component2 component3 component4 component5 concatToString constrainOnce contains containsAll containsKey"
    b" containsValue contentDeepEquals contentDeepHashCode contentDeepToString contentEquals contentHashCode"
    b" contentToString copy copyInto copyOf copyOfRange copyRecursively copyTo count countLeadingZeroBits countOneBits"
    b" countTrailingZeroBits dec decapitalize decodeToString deleteAt deleteRange deleteRecursively digitToChar"
    b" digitToInt digitToIntOrNull distinct distinctBy div downTo drop dropLast dropLastWhile dropWhile eachCount"
    b" eachCountTo eachSumOf eachSumOfTo elementAt elementAtOrElse elementAtOrNull encodeToByteArray endsWith equals"
    b" fill filter filterIndexed filterIndexedTo filterIsInstance filterIsInstanceTo filterKeys filterNot"
    b" filterNotNull filterNotNullTo filterNotTo filterTo filterValues find findAnyOf findLast findLastAnyOf first"
    b" firstNotNullOf firstNotNullOfOrNull firstOrNull flatMap flatMapIndexed flatMapIndexedTo flatMapTo flatten"
    b" floorDiv fold foldIndexed foldRight foldRightIndexed foldTo forEach forEachBlock forEachIndexed forEachLine"
    b" format fromBits get getOrDefault getOrElse getOrNull getOrPut getOrThrow getValue groupBy groupByTo groupingBy"
    b" hasSurrogatePairAt hashCode hexToByte hexToByteArray hexToInt hexToLong hexToShort hexToUByte hexToUByteArray"
    b" hexToUInt hexToULong hexToUShort ifBlank ifEmpty inc indexOf indexOfAny indexOfFirst indexOfLast inputStream"
    b" insert insertRange intern intersect inv invoke isArrayOf isBlank isDefined isDigit isEmpty isFinite"
    b" isHighSurrogate isISOControl isIdentifierIgnorable isInfinite isJavaIdentifierPart isJavaIdentifierStart"
    b" isLetter isLetterOrDigit isLowSurrogate isLowerCase isNaN isNotBlank isNotEmpty isNullOrBlank isNullOrEmpty"
    b" isSurrogate isTitleCase isUpperCase isWhitespace iterator joinTo joinToString last lastIndexOf lastIndexOfAny"
    b" lastOrNull let lineSequence lines lowercase lowercaseChar map mapCatching mapIndexed mapIndexedNotNull"
    b" mapIndexedNotNullTo mapIndexedTo mapKeys mapKeysTo mapNotNull mapNotNullTo mapTo mapValues mapValuesTo matches"
    b" max maxBy maxByOrNull maxOf maxOfOrNull maxOfWith maxOfWithOrNull maxOrNull maxWith maxWithOrNull min minBy"
    b" minByOrNull minOf minOfOrNull minOfWith minOfWithOrNull minOrNull minWith minWithOrNull minus minusAssign"
    b" minusElement mod none normalize offsetByCodePoints onEach onEachIndexed onFailure onSuccess or orEmpty"
    b" outputStream padEnd padStart partition plus plusAssign plusElement prependIndent printStackTrace printWriter"
    b" putAll random randomOrNull rangeTo rangeUntil readBytes readLines readText reader recover recoverCatching"
    b" reduce reduceIndexed reduceIndexedOrNull reduceOrNull reduceRight reduceRightIndexed reduceRightIndexedOrNull"
    b" reduceRightOrNull reduceTo regionMatches relativeTo relativeToOrNull relativeToOrSelf rem remove removeAll"
    b" removeFirst removeFirstOrNull removeLast removeLastOrNull removePrefix removeRange removeSuffix"
    b" removeSurrounding repeat replace replaceAfter replaceAfterLast replaceBefore replaceBeforeLast replaceFirst"
    b" replaceFirstChar replaceIndent replaceIndentByMargin replaceRange requireNoNulls resolve resolveSibling"
    b" retainAll reverse reversed reversedArray rotateLeft rotateRight run runCatching runningFold runningFoldIndexed"
    b" runningReduce runningReduceIndexed scan scanIndexed set setRange setValue shl shr shuffle shuffled single"
    b" singleOrNull slice sliceArray sort sortBy sortByDescending sortDescending sortWith sorted sortedArray"
    b" sortedArrayDescending sortedArrayWith sortedBy sortedByDescending sortedDescending sortedWith split"
    b" splitToSequence stackTraceToString startsWith step subSequence substring substringAfter substringAfterLast"
    b" substringBefore substringBeforeLast subtract sum sumBy sumByDouble sumEachByDouble sumEachByDoubleTo"
    b" sumEachByLong sumEachByLongTo sumOf take takeHighestOneBit takeIf takeLast takeLastWhile takeLowestOneBit"
    b" takeUnless takeWhile then thenBy thenByDescending thenComparator thenDescending times titlecase titlecaseChar"
    b" to toBigDecimal toBigDecimalOrNull toBigInteger toBigIntegerOrNull toBits toBoolean toBooleanArray"
    b" toBooleanStrict toBooleanStrictOrNull toByte toByteArray toByteOrNull toCharArray toCollection toDouble"
    b" toDoubleArray toDoubleOrNull toFloat toFloatArray toFloatOrNull toHashSet toHexString toInt toIntArray"
    b" toIntOrNull toList toLong toLongArray toLongOrNull toLowerCase toMap toMutableList toMutableMap toMutableSet"
    b" toPair toPattern toProperties toRawBits toRegex toRelativeString toSet toShort toShortArray toShortOrNull"
    b" toSortedMap toSortedSet toString toTitleCase toTypedArray toUByte toUByteArray toUByteOrNull toUInt toUIntArray"
    b" toUIntOrNull toULong toULongArray toULongOrNull toUShort toUShortArray toUShortOrNull toUpperCase trim trimEnd"
    b" trimIndent trimMargin trimStart unaryMinus union until unzip uppercase uppercaseChar use useLines walk"
    b" walkBottomUp walkTopDown windowed windowedSequence withDefault withIndex writeBytes writeText writer xor zip"
    b" zipWithNext"
)
_PROPERTIES: Final = words(
    b"annotationClass category code declaringJavaClass directionality extension indices invariantSeparatorsPath"
    b" isInitialized isRooted java javaClass javaObjectType javaPrimitiveType kotlin lastIndex nameWithoutExtension"
    b" stackTrace suppressedExceptions"
)
_ON_ANYTHING: Final = words(b"let run apply also takeIf takeUnless to runCatching toString hashCode javaClass")


def may_be_standard(graph: Graph, name: Name, receivers: Iterable[Value], is_bare: bool) -> bool:
    """Whether the library may have what the name means, on one of the receivers or with none."""
    is_called = name.space == CALLABLES
    if name.name in _ON_ANYTHING or (is_bare and is_called and name.name in _FUNCTIONS):
        return True
    return name.name in (_EXTENSIONS if is_called else _PROPERTIES) and any(
        is_a_librarys(graph, one) for one in receivers
    )


def is_a_librarys(graph: Graph, receiver: Value) -> bool:
    """Whether it is, or may be, of a library's type other than `Any`."""
    lineages = [lineage.of(graph, owner) for owner in classes_behind(graph, receiver)]
    bases = (base for found in lineages for base in found.ancestors if base.file.is_library)
    return (
        not lineages
        or any(found.has_foreign_base for found in lineages)
        or any(base.name != "Object" for base in bases)
    )
